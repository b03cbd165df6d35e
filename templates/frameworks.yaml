# Which part of a card speaks to which provision. Our own reading, and not legal advice.
# computed: `needs` names a test of the results in render/pages/frameworks.py, `section` where the card shows it.
# width: of the framework's column, in percent.
# declared: keys under `card`. outside: what a card can never hold.
as_of: 2027-01-03

frameworks:
  model_cards:
    short: Model Cards
    width: 8
    note: sections of Mitchell and others, “Model Cards for Model Reporting” (2019).
  eu_ai_act:
    short: EU AI Act
    width: 10
    note: points of Annex IV. The annex covers a whole AI system, of which a model is one part.
  us_model_risk:
    short: SR 26-2
    width: 8
    note: sections of the US model-risk guidance, formerly SR 11-7.
  nist_ai_rmf:
    short: NIST AI RMF
    width: 15
    note: subcategories of version 1.0.

topics:
  - topic: Identity
    computed:
      - {name: model class and versions, needs: run, section: method}
      - {name: hash of the model, needs: model_hash, section: method}
    declared: [owner, version, inventory_id, risk_tier]
    model_cards: "4.1"
    eu_ai_act: 1(a), 1(c)
    us_model_risk: III, VI
    nist_ai_rmf: Govern 1.6, Map 2.1
  - topic: Intended and excluded use
    declared: [intended_use, excluded_uses]
    model_cards: "4.2"
    eu_ai_act: 1(a), 1(h)
    us_model_risk: IV
    nist_ai_rmf: Map 1.1, 3.3
  - topic: Deployment
    declared: [deployment]
    eu_ai_act: 1(b), 1(d)–(g)
    us_model_risk: IV
    nist_ai_rmf: Map 1.1
  - topic: Design and third-party parts
    computed: [{name: model settings, needs: model_settings, section: method}]
    declared: [design]
    model_cards: "4.1"
    eu_ai_act: 2(a)–(c)
    us_model_risk: IV, V, VII
    nist_ai_rmf: Map 2.1, 4.1
  - topic: Training data
    declared: [training_data]
    model_cards: "4.6"
    eu_ai_act: 2(d)
    us_model_risk: IV
    nist_ai_rmf: Map 2.3
  - topic: Evaluation data
    computed: [{name: data profile, needs: profile, section: data}]
    declared: [evaluation_data]
    model_cards: "4.5"
    eu_ai_act: 2(g), 3
    us_model_risk: IV
    nist_ai_rmf: Measure 2.1
  - topic: Why the metrics are appropriate
    declared: [metric_choice]
    model_cards: "4.4"
    eu_ai_act: "4"
    us_model_risk: V
    nist_ai_rmf: Measure 1.1
  - topic: Limits on the metrics
    computed: [{name: checks against the author’s limits, needs: checks, section: checks}]
    us_model_risk: V
    nist_ai_rmf: Map 1.5
  - topic: Performance
    computed: [{name: metrics with intervals, needs: performance, section: performance}]
    model_cards: "4.7"
    eu_ai_act: 2(g), 3
    us_model_risk: V
    nist_ai_rmf: Measure 2.3, 2.5
  - topic: Groups and fairness
    computed: [{name: results by group, needs: groups, section: groups}]
    model_cards: 4.3, 4.7
    eu_ai_act: 2(g), 3
    nist_ai_rmf: Measure 2.11
  - topic: Explanation
    computed:
      - {name: SHAP values, needs: shap, section: drivers}
      - {name: partial dependence, needs: effects, section: features}
      - {name: interactions, needs: interactions, section: interactions}
    eu_ai_act: supports 2(b), 2(e), 3
    us_model_risk: V
    nist_ai_rmf: Measure 2.9
  - topic: Drift and monitoring
    computed:
      - {name: drift, needs: drift, section: drift}
      - {name: figures by period, needs: periods, section: periods, only_with_dates: true}
    declared: [monitoring]
    eu_ai_act: "9"
    us_model_risk: V
    nist_ai_rmf: Measure 2.4, 3.1, Manage 4.1
  - topic: Human oversight
    declared: [oversight]
    eu_ai_act: 2(e), 3
    us_model_risk: VI
    nist_ai_rmf: Map 3.5
  - topic: Risks and limitations
    declared: [risks, limitations]
    model_cards: 4.8, 4.9
    eu_ai_act: 3, 5
    us_model_risk: III, V
    nist_ai_rmf: Map 2.2, 5.1, Manage 1.4
  - topic: Robustness and security
    computed: [{name: stress scenarios, needs: scenarios, section: stress}]
    declared: [security]
    eu_ai_act: 2(g), 2(h)
    us_model_risk: IV
    nist_ai_rmf: Measure 2.6, 2.7
  - topic: Changes
    computed: [{name: comparison with an earlier run, needs: change, section: change}]
    outside: [planned changes]
    model_cards: "4.1"
    eu_ai_act: 2(f), 6
    us_model_risk: VI
    nist_ai_rmf: Manage 4.1
  - topic: Standards and declaration of conformity
    declared: [standards]
    eu_ai_act: 7, 8
    nist_ai_rmf: Govern 1.1
  - topic: Sign-off and run record
    computed: [{name: hash of the results, needs: run, section: signoff}]
    outside: [signatures (to be added to the finished card)]
    eu_ai_act: 2(g)
    us_model_risk: III, VI
    nist_ai_rmf: Govern 2.1, Measure 1.3, Manage 1.1
