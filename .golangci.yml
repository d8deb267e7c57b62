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
        # Within session: its root > command > the compilers and the jobs > compiler > debugger > view.
        session-root:
          files: ["${base-path}/session/*/**"]
          deny:
            - {pkg: wavestep/session$, desc: the root only puts the parts together}
        commands:
          files: ["${base-path}/session/{check,reduce,compiler,debugger,diff,execution,internal,pipeline,report,transcript,view,compilation,llvm,binary,symbol,triton,draft}/**"]
          deny:
            - {pkg: wavestep/session/command, desc: commands stand on top}
        any-compiler:
          files: ["${base-path}/session/{check,reduce,command,compiler,debugger,diff,report,view}/**", "!$test"]
          deny:
            - {pkg: wavestep/session/compilation, desc: take a compiler.Compiler}
            - {pkg: wavestep/session/llvm, desc: take a compiler.Compiler}
        core:
          files: ["${base-path}/session/{debugger,view}/**", "!$test"]
          deny:
            - {pkg: wavestep/session/compiler, desc: the core knows only a Target}
            - {pkg: wavestep/session/pipeline, desc: the core knows only a Target}
            - {pkg: wavestep/session/transcript, desc: the core knows no command}
        back-end-table:
          files: ["${base-path}/{session,tui}/**", "!$test"]
          deny:
            - {pkg: wavestep/backend/gcn/sim, desc: package backend supplies the simulator}
            - {pkg: wavestep/backend/r600, desc: go through package backend}
        machine-ir:
          files: ["${base-path}/backend/{mir,opt}/**", "!$test"]
          deny:
            - {pkg: wavestep/backend/gcn, desc: all back ends share it}
            - {pkg: wavestep/backend/r600, desc: all back ends share it}
        # Within gcn: sim > object > isa. The simulator is a witness, so it shares no semantics with what it checks.
        simulator:
          files: ["${base-path}/backend/gcn/{sim,mirexec,object,isa,hsaco,offload,objdump,live}/**", "!$test"]
          deny:
            - {pkg: wavestep/backend/gcn/internal, desc: the simulator knows nothing of the compiler}
            - {pkg: wavestep/backend/mir, desc: the simulator knows nothing of the compiler}
            - {pkg: wavestep/ir/interp, desc: witnesses stay independent}
        object:
          files: ["${base-path}/backend/gcn/{object,isa,hsaco,offload,objdump,live}/**", "!$test"]
          deny:
            - {pkg: wavestep/backend/gcn/sim, desc: imports point one way}
        isa:
          files: ["${base-path}/backend/gcn/isa/**", "!$test"]
          deny:
            - {pkg: wavestep/backend/gcn/object, desc: imports point one way}
        tools:
          files: ["!${base-path}/docs/**"]
          deny:
            - {pkg: wavestep/docs, desc: the manual's programs are no part of the product}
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
