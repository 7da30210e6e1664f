benchmark:
  name: alpaca-eval
  title: AlpacaEval 2
  description: Everyday instructions. A judge compares each reply with that of gpt-4-1106-preview.
  source: {hub: tatsu-lab/alpaca_eval, files: alpaca_eval_gpt4_baseline.json}
  columns: {input: instruction, target: output, target_is: text, subset: dataset}
  size: 805
  subsets: [helpful_base, koala, oasst, selfinstruct, vicuna]
  grader: preference
  metric: win rate
  tokens: {input: 40, output: 450}
  licence: CC BY-NC 4.0
  citation: Dubois et al., Length-Controlled AlpacaEval, 2024. arXiv:2404.04475
