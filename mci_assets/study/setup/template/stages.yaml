stages:
  run:
    cmd: env PATH="$PATH:$DVC_ROOT/.mci/bin" mci run
    deps:
      - data
      - .mci/product-version
    params:
      - params.yaml:
    outs:
      - results:
          persist: true
metrics:
  - results/metrics.json
plots:
  - results/plots:
      x: false_positive_rate
      y: sensitivity
