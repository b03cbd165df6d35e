id: diabetes
title: Diabetes progression model

model: artifacts/diabetes/model.joblib
data: {path: artifacts/diabetes/holdout.csv, target: progression}
outcome: {label: disease progression, favourable: low}

features:
  - {name: bmi, label: Body mass index}
  - {name: s5, label: Triglycerides (log)}
  - {name: bp, label: Blood pressure}
  - {name: s3, label: HDL cholesterol}
labels: {age: Age, sex: Sex, s1: Total cholesterol, s2: LDL cholesterol, s4: Total to HDL ratio, s6: Blood sugar}
groups: [sex]
checks:
  - {metric: r2, min: 0.25}

card:
  description: Gradient boosting that predicts a measure of diabetes progression one year ahead.
  intended_use: Shows a card for a regression model.
  excluded_uses: Any clinical use.
  training_data: A random half of the 442 patients of Efron, Hastie, Johnstone and Tibshirani (2004), as bundled with scikit-learn.
