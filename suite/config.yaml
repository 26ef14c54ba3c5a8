# The suite's studies. README.md has the rule that chose the tables, and their credits.
seed: 0
most_rows: 1000  # a longer file gives a random sample of so many

protocol: &protocol
  compare:
    folds: 5
    inner_folds: 3
    bases: [nb, nn, c45, logistic, forest, boosting]
    ensembles: [sst, mct-nb, mct-nn, mct-c45, mct-forest]
    sst_all: true
    scores: [
      margin-forest, entropy-forest, temperature-forest, trust-forest, variance-forest,
      lac-forest, aps-forest,
      margin-logistic, entropy-logistic, temperature-logistic, trust-logistic, variance-logistic,
      lac-logistic, aps-logistic,
    ]
    pairs: [  # besides each method against its base
      [sst-nb, tcmnn], [sst-nn, tcmnn], [sst-c45, tcmnn],
      [sst-nb, mct-nb], [sst-nn, mct-nn], [sst-c45, mct-c45],
      [sst-nb, forest], [sst-nn, forest], [sst-c45, forest],
    ]
  certify: {evidence: holdout, effort: thorough}
  select:
    runs: 1
    outer_folds: 3
    generations: 25
    search_rows: 300

studies:
  - <<: *protocol
    name: abalone
    data: tables/classification/abalone/abalone.data.txt
    target: 9
    header: 0
    note: From UCI; Marine Research Laboratories, Taroona, and S. Waugh.
  - <<: *protocol
    name: appendicitis
    data: tables/classification/appendicitis/appendicitis.arff
    target: Class
    note: From KEEL.
  - <<: *protocol
    name: automobile
    data: tables/classification/automobile/automobile.arff
    target: Symboling
    note: From KEEL.
  - <<: *protocol
    name: balance
    data: tables/classification/balance/balance.arff
    target: Balance_scale
    synthetic: true
    note: From KEEL.
  - <<: *protocol
    name: car
    data: tables/classification/car/car.arff
    target: Acceptability
    synthetic: true
    note: From KEEL.
  - <<: *protocol
    name: cleveland
    data: tables/classification/cleveland/cleveland.arff
    target: Num
    note: From KEEL.
  - <<: *protocol
    name: cm1
    data: tables/classification/cm1/cm1.arff
    target: defects
    note: From PROMISE; NASA Metrics Data Program and T. Menzies.
  - <<: *protocol
    name: contraceptive
    data: tables/classification/contraceptive/contraceptive.arff
    target: Contraceptive_method
    note: From KEEL.
  - <<: *protocol
    name: crx
    data: tables/classification/crx/crx.arff
    target: Class
    note: From KEEL.
  - <<: *protocol
    name: dermatology
    data: tables/classification/dermatology/dermatology.arff
    target: Class
    note: From KEEL.
  - <<: *protocol
    name: ecoli
    data: tables/classification/ecoli/ecoli.data.txt
    target: 9
    header: 0
    ignore: 1
    note: From UCI; K. Nakai and P. Horton.
  - <<: *protocol
    name: fars
    data: tables/classification/fars/fars.arff
    target: INJURY_SEVERITY
    note: From KEEL.
  - <<: *protocol
    name: fertility
    data: tables/classification/fertility/fertility_Diagnosis.txt
    target: 10
    header: 0
    note: From UCI.
  - <<: *protocol
    name: flare
    data: tables/classification/flare/flare.arff
    target: Class
    note: From KEEL.
  - <<: *protocol
    name: german
    data: tables/classification/german/german.data.txt
    target: 21
    header: 0
    note: From UCI; H. Hofmann.
  - <<: *protocol
    name: glass
    data: tables/classification/glass/glass.data.txt
    target: 11
    header: 0
    ignore: 1
    note: From UCI.
  - <<: *protocol
    name: haberman
    data: tables/classification/haberman/haberman.arff
    target: Class
    note: From KEEL.
  - <<: *protocol
    name: hayes-roth
    data: tables/classification/hayes-roth/hayes-roth.arff
    target: Class
    synthetic: true
    note: From KEEL.
  - <<: *protocol
    name: hepatitis
    data: tables/classification/hepatitis/hepatitis.data.txt
    target: 1
    header: 0
    note: From UCI; G. Gong and B. Cestnik.
  - <<: *protocol
    name: hypothyroid
    data: tables/classification/hypothyroid/hypothyroid.data.txt
    target: 1
    header: 0
    note: From UCI.
  - <<: *protocol
    name: ionosphere
    data: tables/classification/ionosphere/ionosphere.arff
    target: Class
    note: From KEEL.
  - <<: *protocol
    name: kc1
    data: tables/classification/kc1/kc1.arff
    target: defects
    note: From PROMISE; NASA Metrics Data Program and T. Menzies.
  - <<: *protocol
    name: kr-vs-k
    data: tables/classification/kr-vs-k/kr-vs-k.arff
    target: Game
    synthetic: true
    note: From KEEL.
  - <<: *protocol
    name: led7digit
    data: tables/classification/led7digit/led7digit.arff
    target: Number
    synthetic: true
    note: From KEEL.
  - <<: *protocol
    name: lymphography
    data: tables/classification/lymphography/lymphography.arff
    target: Class
    note: From KEEL.
  - <<: *protocol
    name: mammographic
    data: tables/classification/mammographic/mammographic.arff
    target: Severity
    note: From KEEL.
  - <<: *protocol
    name: monk-2
    data: tables/classification/monk-2/monk-2.arff
    target: Class
    synthetic: true
    note: From KEEL.
  - <<: *protocol
    name: movement_libras
    data: tables/classification/movement_libras/movement_libras.arff
    target: Class
    note: From KEEL.
  - <<: *protocol
    name: newthyroid
    data: tables/classification/newthyroid/newthyroid.arff
    target: Class
    note: From KEEL.
  - <<: *protocol
    name: nursery
    data: tables/classification/nursery/nursery.arff
    target: Class
    synthetic: true
    note: From KEEL.
  - <<: *protocol
    name: page-blocks
    data: tables/classification/page-blocks/page-blocks.arff
    target: Class
    note: From KEEL.
  - <<: *protocol
    name: pc1
    data: tables/classification/pc1/pc1.arff
    target: defects
    note: From PROMISE; NASA Metrics Data Program and T. Menzies.
  - <<: *protocol
    name: pima
    data: tables/classification/pima/pima.arff
    target: Class
    note: From KEEL.
  - <<: *protocol
    name: post-operative
    data: tables/classification/post-operative/post-operative.arff
    target: Decision
    note: From KEEL.
  - <<: *protocol
    name: saheart
    data: tables/classification/saheart/saheart.arff
    target: Chd
    note: From KEEL.
  - <<: *protocol
    name: segment
    data: tables/classification/segment/segment.arff
    target: Class
    note: From KEEL.
  - <<: *protocol
    name: spectfheart
    data: tables/classification/spectfheart/spectfheart.arff
    target: OVERALL_DIAGNOSIS
    note: From KEEL.
  - <<: *protocol
    name: tae
    data: tables/classification/tae/tae.arff
    target: Class
    note: From KEEL.
  - <<: *protocol
    name: vehicle
    data:
      - tables/classification/vehicle/xaa.dat.txt
      - tables/classification/vehicle/xab.dat.txt
      - tables/classification/vehicle/xac.dat.txt
      - tables/classification/vehicle/xad.dat.txt
      - tables/classification/vehicle/xae.dat.txt
      - tables/classification/vehicle/xaf.dat.txt
      - tables/classification/vehicle/xag.dat.txt
      - tables/classification/vehicle/xah.dat.txt
      - tables/classification/vehicle/xai.dat.txt
    target: 19
    header: 0
    note: From UCI; the Turing Institute, Glasgow.
  - <<: *protocol
    name: vowel
    data: tables/classification/vowel/vowel.arff
    target: Class
    ignore: TT
    group: SpeakerNumber
    note: From KEEL.
  - <<: *protocol
    name: wdbc
    data: tables/classification/wdbc/wdbc.arff
    target: Class
    note: From KEEL.
  - <<: *protocol
    name: winequality-white
    data: tables/regression/winequality_white/winequality-white.csv
    target: quality
    note: From UCI.
  - <<: *protocol
    name: wisconsin
    data: tables/classification/wisconsin/wisconsin.arff
    target: Class
    note: From KEEL.
  - <<: *protocol
    name: yeast
    data: tables/classification/yeast/yeast.data.txt
    target: 10
    header: 0
    ignore: 1
    note: From UCI; K. Nakai and P. Horton.
  - <<: *protocol
    name: zoo
    data: tables/classification/zoo/zoo.arff
    target: Type
    note: From KEEL.
