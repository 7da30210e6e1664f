benchmark:
  name: humaneval
  title: HumanEval
  description: Python functions to finish from their docstrings, checked by tests that the model never sees.
  source: {hub: openai/openai_humaneval, revision: 7dce6050a7d6d172f3cc5c32aa97f52fa1a2e544, split: test}
  columns: {id: task_id, input: prompt, needs: [test, entry_point]}
  size: 164
  prompt: |-
    Finish this Python function. Reply with the whole function in one code block.

    ```python
    {input}
    ```
  grader: code
  grader_options: {timeout: 3}
  metric: pass@1
  tokens: {input: 170, output: 250}
  licence: MIT
  citation: Chen et al., Evaluating Large Language Models Trained on Code, 2021. arXiv:2107.03374
