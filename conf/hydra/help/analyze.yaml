template: |-
  Turn the finished runs into report.html, figures, results.tex, CSV files and best.yaml.

    ${program:analyze}
    ${program:analyze} baseline=louvain out=reports/rooms "filter=params.domain LIKE '%rooms'"
    ${program:analyze} "baseline=louvain agent.n_step=true"
    ${program:analyze} "baseline=[graphwave,louvain]" "best_of=[agent.n_step]"
    ${program:analyze} figure.width=column "names={louvain:Louvain,four_rooms:Four Rooms}" "order=[auto,louvain]"

  Settings, with their defaults:
  ${settings_help:}
