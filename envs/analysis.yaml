# For --sdm conda: what the package needs, apart from PyTorch. The package itself is not installed
# here. Jobs import the same source as the workflow.
channels:
  - conda-forge
dependencies:
  - python >=3.11
  - fasttext >=0.9.2,<0.10
  - filelock >=3.13,<5
  - ftfy >=6.2,<7
  - h5py >=3.11,<4
  - jinja2 >=3.1,<4
  - matplotlib-base >=3.10,<4
  - nltk >=3.9.1,<4
  - numpy >=2.4.5,<3
  - pandas >=2.3.3,<4
  - pillow >=11.3,<14
  - pillow-heif >=1.3,<2
  - pydantic >=2.11,<3
  - pylatexenc >=2.10,<3
  - pyyaml >=6.0.3,<7
  - requests >=2.32.2,<3
  - scikit-learn >=1.5,<2
  - scipy >=1.15,<2
  - tabulate >=0.10,<0.11
  - tenacity >=9.1.4,<10
  - tqdm >=4.66,<5
  - urllib3 >=2.0.2,<3
  - wcwidth  # tabulate[widechars]
  - pip
  - pip:
      - python-calamine>=0.12,<1
      - stream-unzip>=0.0.99,<0.1
variables:
  # Together these keep the packages in ~/.local, and the workflow's own, out of a job.
  PYTHONNOUSERSITE: "1"
  LABELS_MATTER_CONDA: "1"
