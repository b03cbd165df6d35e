id: wine
title: Wine cultivar model

model: artifacts/wine/model.joblib
data: {path: artifacts/wine/holdout.csv, target: cultivar}

features: [proline, alcohol, color_intensity, flavanoids]
interactions: {pairs: [[alcohol, flavanoids]]}
checks:
  - {metric: accuracy, min: 0.9}

card:
  description: A logistic regression that tells three cultivars apart from a wine's chemistry.
  intended_use: Shows a card for a multiclass model.
  training_data: A random half of the 178 wines in the UCI Wine data (Forina and others), as bundled with scikit-learn.
