benchmark:
  name: squad
  title: SQuAD 2.0
  description: Questions on a passage, which holds the answer to about half of them.
  source:
    hub: rajpurkar/squad_v2
    revision: 3ffb306f725f7d2ce8394bc1873b24868140c412
    split: validation
    examples: train
  columns: {id: id, context: context, input: question, target: answers, target_is: text, cluster: context}
  shape: squad
  size: 11873
  prompt: |-
    Passage: {input}

    End with a line of the form "Answer: ...", which holds the fewest words from the passage that answer the question.
    If the passage does not answer it, write "Answer: unanswerable".
  grader: f1
  grader_options: {style: squad}
  metric: F1
  tokens: {input: 240, output: 30}
  licence: CC BY-SA 4.0 (unconfirmed)
  citation: Rajpurkar, Jia and Liang, Know What You Don't Know, 2018. arXiv:1806.03822
