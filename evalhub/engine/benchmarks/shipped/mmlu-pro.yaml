benchmark:
  name: mmlu-pro
  title: MMLU-Pro
  description: Harder exam questions with up to ten options, in 14 fields.
  source:
    hub: TIGER-Lab/MMLU-Pro
    revision: 527feea0afed1de15a8c115abf7be4c912123315
    split: test
    examples: validation
  columns:
    id: question_id
    input: question
    choices: options
    target: answer|answer_index
    target_is: index0
    subset: category
    reasoning: cot_content
  shape: mmlu-pro
  size: 12032
  subsets: [biology, business, chemistry, computer science, economics, engineering, health, history, law, math, other,
    philosophy, physics, psychology]
  prompt: |-
    Question: {input}

    {choices}

    Reason it out, then end with the sentence "The answer is (X).", where X is the letter of your option.
  reply: The answer is ({target}).
  shots: 5
  stop: ["\n\nQuestion:"]
  grader: pattern
  grader_options: {pattern: 'answer is \(?([A-J])\b', match: first}
  likelihood: {prompt: "{input}\n{choices}\nAnswer:", of: letters}
  tokens: {input: 1900, output: 400}
  licence: Apache-2.0 (the authors' repository)
  citation: Wang et al., MMLU-Pro, 2024. arXiv:2406.01574
