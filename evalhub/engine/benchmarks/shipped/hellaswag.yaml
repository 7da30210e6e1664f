benchmark:
  name: hellaswag
  title: HellaSwag
  description: Which of four endings continues an everyday scene or a how-to text.
  source:
    hub: Rowan/hellaswag
    revision: 218ec52e09a7e7462a5400043bb9a69a41d06b76
    split: validation
    examples: train
  columns: {input: ctx, choices: endings, target: label, target_is: index0}
  shape: hellaswag
  size: 10042
  prompt: |-
    Text: {input}

    {choices}

    Which option most likely comes next in the text? End with a line of the form "Answer: LETTER".
  grader: choice
  likelihood: {prompt: "{input}", of: texts, grader_options: {metric: acc_norm}}
  tokens: {input: 230, output: 100}
  licence: MIT
  citation: Zellers et al., HellaSwag, 2019. arXiv:1905.07830
