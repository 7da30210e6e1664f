benchmark:
  name: gsm8k
  title: GSM8K
  source: {hub: openai/gsm8k, revision: cc7b047b6e5bb11b4f1af84efc572db110a51b3c, config: main, split: test, examples: train}
  columns: {input: question, target: answer, reasoning: solution}
  shape: gsm8k
  size: 1319
  prompt: |-
    Question: {input}

    Work through it step by step, and end with a line of the form "Answer: NUMBER".
  shots: 5
  grader: numeric
  tokens: {input: 1000, output: 150}
