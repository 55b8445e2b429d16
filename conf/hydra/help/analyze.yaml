template: |-
  Turn the finished runs into learning curves, tables, summary.tex and report.html.

    ${program:analyze}
    ${program:analyze} baseline=louvain out=reports/rooms "filter=params.domain LIKE '%rooms'"
    ${program:analyze} "baseline=louvain agent.n_step=true"
    ${program:analyze} "baseline=[graphwave,louvain]" "best_of=[agent.n_step]"

  Settings, with their defaults:
  ${settings_help:}
