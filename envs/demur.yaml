# What the jobs need under `snakemake --sdm conda`. Demur itself comes from where Snakemake runs.
channels:
  - conda-forge
dependencies:
  - python=3.12
  - jinja2=3.1
  - matplotlib-base=3.11
  - narwhals=2
  - numba=0.68
  - numpy=2.4
  - pandas>=3.0.2,<3.1
  - pyarrow-core=25
  - libparquet=25
  - psycopg>=3.2.2,<4
  - pydantic>=2.11,<3
  - pyyaml=6
  - scikit-learn=1.9
  - scipy=1.17
  - seaborn-base=0.13
  - sqlalchemy>=2.0.36,<2.1
  - threadpoolctl>=3.5,<4
  - pip
  - pip:  # conda-forge has these only in older versions, or not at all
      - chardetng-py==0.3.5
      - clevercsv==0.8.5
      - python-calamine==0.12.0
      - xlsxwriter==3.3.7
