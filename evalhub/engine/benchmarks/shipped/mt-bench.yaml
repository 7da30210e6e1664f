benchmark:
  name: mt-bench
  title: MT-Bench
  description: Conversations of two turns. A judge rates each reply from 1 to 10.
  source: {hub: HuggingFaceH4/mt_bench_prompts, split: train}
  columns: {id: prompt_id|question_id, input: turns|prompt, subset: category, keep: [reference]}
  shape: mt-bench
  size: 80
  subsets: [coding, extraction, humanities, math, reasoning, roleplay, stem, writing]
  grader: mt-bench
  metric: scaled rating
  tokens: {input: 550, output: 800}
  licence: Apache-2.0
  citation: Zheng et al., Judging LLM-as-a-Judge with MT-Bench and Chatbot Arena, 2023. arXiv:2306.05685
