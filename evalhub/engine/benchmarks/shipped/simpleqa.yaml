benchmark:
  name: simpleqa
  title: SimpleQA
  description: Short questions of fact. A judge calls each reply correct, incorrect or not attempted.
  source: {url: "https://openaipublic.blob.core.windows.net/simple-evals/simple_qa_test_set.csv"}
  columns: {input: problem|question, target: answer, target_is: text, subset: metadata.topic|topic}
  size: 4326
  grader: simpleqa
  tokens: {input: 30, output: 60}
  licence: MIT (unconfirmed)
  citation: Wei et al., Measuring short-form factuality in large language models, 2024. arXiv:2411.04368
