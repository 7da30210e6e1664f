benchmark:
  name: gpqa-diamond
  title: GPQA Diamond
  description: Graduate-level science questions with four options. The set is gated, and its authors ask that no
    example is shown online.
  source: {hub: Idavidrein/gpqa, config: gpqa_diamond, split: train}
  columns:
    id: Record ID
    input: Question
    target: Correct Answer
    wrong_answers: [Incorrect Answer 1, Incorrect Answer 2, Incorrect Answer 3]
    subset: High-level domain
  size: 198
  subsets: [Biology, Chemistry, Physics]
  shuffle_options: true
  prompt: |-
    Question: {input}

    {choices}

    Reason it out, then end with a line of the form "Answer: LETTER".
  grader: choice
  likelihood: {prompt: "{input}\n{choices}\nAnswer:", of: letters}
  tokens: {input: 280, output: 800}
  licence: CC BY 4.0
  citation: Rein et al., GPQA, 2023. arXiv:2311.12022
  for_training: false
