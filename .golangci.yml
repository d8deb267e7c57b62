version: "2"

linters:
  default: none
  enable: [depguard, errcheck, govet, ineffassign, staticcheck, unused]
  settings:
    depguard:
      # Imports point one way: tui > session > backend > passes > analysis > ir.
      rules:
        session:
          files: ["${base-path}/session/**"]
          deny:
            - {pkg: wavestep/tui, desc: imports point one way}
            - {pkg: github.com/charmbracelet, desc: session knows no terminal}
        backend:
          files: ["${base-path}/backend/**"]
          deny:
            - {pkg: wavestep/tui, desc: imports point one way}
            - {pkg: wavestep/session, desc: imports point one way}
        passes:
          files: ["${base-path}/passes/**"]
          deny:
            - {pkg: wavestep/tui, desc: imports point one way}
            - {pkg: wavestep/session, desc: imports point one way}
            - {pkg: wavestep/backend, desc: imports point one way}
        analysis:
          files: ["${base-path}/analysis/**"]
          deny:
            - {pkg: wavestep/tui, desc: imports point one way}
            - {pkg: wavestep/session, desc: imports point one way}
            - {pkg: wavestep/backend, desc: imports point one way}
            - {pkg: wavestep/passes, desc: imports point one way}
        ir:
          files: ["${base-path}/ir/**"]
          deny:
            - {pkg: wavestep/tui, desc: imports point one way}
            - {pkg: wavestep/session, desc: imports point one way}
            - {pkg: wavestep/backend, desc: imports point one way}
            - {pkg: wavestep/passes, desc: imports point one way}
            - {pkg: wavestep/analysis, desc: imports point one way}
        trace:
          files: ["${base-path}/ir/trace/**", "!$test"]
          deny:
            - {pkg: wavestep/, desc: trace is a leaf}
        samples:
          files: ["${base-path}/samples/**", "!$test"]
          deny:
            - {pkg: wavestep/, desc: samples imports nothing}

formatters:
  enable: [gofmt]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
