benchmark:
  name: healthbench
  title: HealthBench
  description: Conversations about health, each with a rubric by physicians for a judge to apply. Its authors ask that no
    example is shown online.
  source: {hub: openai/healthbench, files: 2025-05-07-06-14-12_oss_eval.jsonl}
  columns: {id: prompt_id, input: prompt, rubric: rubrics, subset: theme, tags: [example_tags]}
  shape: healthbench
  size: 5000
  subsets: [communication, complex_responses, context_seeking, emergency_referrals, global_health, health_data_tasks,
    hedging]
  metric: rubric score
  tokens: {input: 200, output: 600}
  licence: MIT (unconfirmed)
  citation: Arora et al., HealthBench, 2025. arXiv:2505.08775
  for_training: false
