id: insurance
title: Motor claim frequency

model: artifacts/insurance/model.joblib
challenger: artifacts/insurance/challenger.joblib
data:
  path: artifacts/insurance/holdout.csv
  target: claims
  exposure: years_insured
outcome: {label: claims per year}

labels: {driver_age: Driver’s age, vehicle_age: Vehicle’s age, power: Engine power, area: Area}
scenarios:
  - {name: Stronger engines, change: {power: {times: 1.1}}}

checks:
  - {metric: actual_to_expected, min: 0.90, max: 1.10, warn: [0.95, 1.05]}
  - {metric: deviance_explained, min: 0.005}

card:
  description: A Poisson GLM for claims per policy year, beside a boosted challenger.
  owner: reportgen demo
  status: Demonstration
  intended_use: Shows the review of a pricing model.
  evaluation_data: Generated policies, which describe no real person. Neither model was trained on them.
