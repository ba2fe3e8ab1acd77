version: "2"
linters:
  default: standard
  enable: [errorlint, gocritic, misspell, nilerr, revive, unconvert, unparam]
  settings:
    errcheck:
      exclude-functions: ["(io/fs.File).Close", "(*os.File).Close", "(*archive/zip.ReadCloser).Close"] # only ever read
    misspell:
      ignore-rules: [colour, colours, neighbour, neighbours]
  exclusions:
    rules:
      - path: simd/gen/ # avo is written to be imported with a dot
        text: "dot.imports"
      - path: capi/ # the exports have the names of lemango.h
        text: "underscores"
formatters:
  enable: [gofmt]
