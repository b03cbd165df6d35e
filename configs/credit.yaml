id: credit
title: Probability of default, annual review

model: {path: artifacts/credit/model.joblib, threshold: 0.16}
challenger: artifacts/credit/challenger.joblib
data:
  path: artifacts/credit/holdout.csv
  target: default
  date: approved_on
  every: quarter
  reference: artifacts/credit/training.csv
outcome: {label: default, favourable: 0}

labels: {age: Age, income: Income, utilisation: Credit line used, late_payments: Late payments, housing: Housing, sex: Sex}
codes:
  sex: {1: male, 2: female}
  default: {0: repaid, 1: default}
groups: [sex]
grades:
  cuts: [2%, 4%, 8%, 16%]
  order: [A, B, C, D, E]
scenarios:
  - {name: Incomes fall, change: {income: {times: 0.9}}}
  - {name: Recession, change: {income: {times: 0.8}, utilisation: {plus: 0.1}}}

checks:
  - {metric: gini, min: 0.35, warn: 0.45}
  - {metric: gini, min: 0.30, scope: latest_period}
  - {metric: grade_concentration, max: 0.20}
  - {metric: gini, scope: challenger, max: 0.10, name: No far better model is at hand}

card:
  description: A logistic regression for the chance that a loan defaults, beside a boosted challenger.
  owner: reportgen demo
  status: Demonstration
  intended_use: Shows the annual review of a rating model.
  evaluation_data: Generated loans, which describe no real person. Neither model was trained on them.
