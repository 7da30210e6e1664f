benchmark:
  name: ifeval
  title: IFEval
  description: Prompts with instructions that a program can check, such as a length or a forbidden word.
  source: {hub: google/IFEval, revision: 966cd89545d6b6acfd7638bc708b98261ca58e84, split: train}
  columns: {id: key, input: prompt, needs: [instruction_id_list, kwargs]}
  shape: ifeval
  size: 541
  grader: ifeval
  metric: prompt_strict
  tokens: {input: 50, output: 300}
  licence: CC BY 4.0
  citation: Zhou et al., Instruction-Following Evaluation for Large Language Models, 2023. arXiv:2311.07911
