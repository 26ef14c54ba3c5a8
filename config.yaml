# The bundled studies. Every key is explained in docs/configuration.md.
seed: 0
studies:
  - name: birdstrikes
    data: data/birdstrikes.csv
    target: damage
    certify: {accuracy: 0.97}

  - name: birdstrikes-rebalanced-sample
    data: data/birdstrikes-rebalanced-sample.csv
    target: damage
    note: >-
      A sample of 1,710 rows of birdstrikes (US FAA Wildlife Strike Database), with class shares
      altered to those of the paper's table: 43% of these strikes did damage, against 9% in the
      whole table. Its accuracies do not hold for real strikes.
    paper: smirnov
    compare: {}

  - name: splice
    data: data/splice.csv
    target: junction
    paper: smirnov
    compare:
      scores: [margin-nb, entropy-nb, temperature-nb, trust-nb, variance-nb, lac-nb, aps-nb]
    certify: {accuracy: 0.98}

  - name: roadside
    generate: roadside
    target: Status
    note: Generated to the shape of the paper's private RAC table. It says nothing about real cars.
    paper: smirnov
    compare: {mondrian: true}

  - name: iris
    data: data/iris.csv
    target: species
    paper: ruta
    select: {runs: 54, outer_runs: 10, runs_per_job: 27}  # for standard errors under 0.1 points

  - name: liver
    data: data/liver.csv
    target: selector
    note: >-
      The class column is a train/test selector, not a diagnosis (McDermott and Forsyth, 2016).
      Ruta's paper uses it as the class, and so does this study.
    paper: ruta
    select: {runs_per_job: 10}  # a run takes only seconds here
