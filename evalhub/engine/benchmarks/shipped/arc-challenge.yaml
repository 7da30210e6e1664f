benchmark:
  name: arc-challenge
  title: ARC-Challenge
  description: School science questions with options, which simple retrieval gets wrong.
  source:
    hub: allenai/ai2_arc
    revision: 210d026faf9955653af8916fad021475a3f00453
    config: ARC-Challenge
    split: test
    examples: validation
  columns: {id: id, input: question, choices: choices, target: answerKey, target_is: letter}
  shape: arc
  size: 1172
  prompt: |-
    Question: {input}

    {choices}

    Reason it out, then end with a line of the form "Answer: LETTER".
  grader: choice
  likelihood: {prompt: "Question: {input}\nAnswer:", of: texts, grader_options: {metric: acc_norm}}
  tokens: {input: 100, output: 150}
  licence: CC BY-SA 4.0
  citation: Clark et al., Think you have Solved Question Answering? Try ARC, 2018. arXiv:1803.05457
