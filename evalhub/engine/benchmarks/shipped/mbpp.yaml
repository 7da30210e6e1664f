benchmark:
  name: mbpp
  title: MBPP
  description: Short Python programs to write from a sentence and three asserts.
  source:
    hub: google-research-datasets/mbpp
    revision: 4bb6404fdc6cacfda99d4ac4205087b89d32030c
    config: full
    split: test
    examples: prompt
  columns: {id: task_id, input: text|prompt, target: code, needs: [test_list], keep: [test_imports, test_setup_code]}
  ids: [11, 510]
  example_ids: [2, 4]
  shape: mbpp
  size: 500
  prompt: |-
    Task: {input}

    Reply with Python in one code block. It must pass these tests:

    {asserts}
  reply: |-
    ```python
    {target}
    ```
  shots: 3
  stop: ["\n\nTask:"]
  grader: code
  grader_options: {timeout: 20}
  metric: pass@1
  tokens: {input: 750, output: 150}
  licence: CC BY 4.0
  citation: Austin et al., Program Synthesis with Large Language Models, 2021. arXiv:2108.07732
