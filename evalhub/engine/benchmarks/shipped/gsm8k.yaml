benchmark:
  name: gsm8k
  title: GSM8K
  description: School arithmetic word problems.
  source:
    hub: openai/gsm8k
    revision: cc7b047b6e5bb11b4f1af84efc572db110a51b3c
    config: main
    split: test
    examples: train
  columns: {input: question, target: answer, reasoning: solution}
  shape: gsm8k
  size: 1319
  prompt: |-
    Question: {input}

    Work through it step by step, and end with a line of the form "Answer: NUMBER".
  shots: 5
  stop: ["\n\nQuestion:"]
  grader: numeric
  tokens: {input: 900, output: 150}
  licence: MIT
  citation: Cobbe et al., Training Verifiers to Solve Math Word Problems, 2021. arXiv:2110.14168
