version: "2"
run:
  build-tags: [zigbee2mqtt]
linters:
  default: standard
  enable:
    - bodyclose
    - depguard
    - errorlint
    - misspell
    - nilerr
    - revive
    - rowserrcheck
    - unconvert
    - usestdlibvars
  settings:
    depguard:
      rules:
        parts-do-not-know-the-gateway:
          files: ["**/gateway/api/**", "**/gateway/clock/**", "**/gateway/internal/**", "**/devices/**", "**/schedule/**", "**/store/**", "**/wheel/**", "**/words/**"]
          deny:
            - pkg: github.com/tapwheel/tapwheel/gateway$
              desc: a part takes values and returns values; only the gateway knows the core
    misspell:
      ignore-rules:
        - mosquitto
  exclusions:
    presets:
      - std-error-handling
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
