# Snakemake reads this by itself. Each job's stamp decides whether it is current, and tells
# Snakemake through a modification time. The other triggers would fire on a move or a reinstall.
rerun-triggers: [mtime]
