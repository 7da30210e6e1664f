benchmark:
  name: drop
  title: DROP
  description: Questions on a passage that need counting, sorting or arithmetic.
  source:
    hub: EleutherAI/drop
    revision: 619386fc7ffe6dace3cc6d3483c69b164ebf6bf3
    split: validation
    examples: train
  columns: {id: query_id, context: passage, input: question, target: answer, target_is: text, cluster: passage}
  shape: drop
  size: 9536
  prompt: |-
    Passage: {input}

    Answer the question from the passage. End with a line of the form "Answer: ...", which holds only a number in digits,
    a date, or the fewest words that will do. If the answer has several parts, put a semicolon between them.
  shots: 3
  stop: ["\n\nPassage:"]
  grader: f1
  grader_options: {style: drop}
  metric: F1
  tokens: {input: 1400, output: 50}
  licence: CC BY-SA 4.0 (unconfirmed)
  citation: Dua et al., DROP, 2019. arXiv:1903.00161
