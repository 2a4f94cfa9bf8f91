version: 2
project_name: pawl

builds:
  - main: ./cmd/pawl
    env: [CGO_ENABLED=0]
    targets: [linux_amd64, linux_arm64, darwin_amd64, darwin_arm64]
    flags: [-trimpath, -buildvcs=true] # Go then stamps the tag, which pawl version prints.
    ldflags: [-s -w]
    mod_timestamp: "{{ .CommitTimestamp }}"

# action/install.sh asks for the archive and the checksums by these names.
archives:
  - name_template: "pawl_{{ .Os }}_{{ .Arch }}"
    formats: [tar.gz]
    files: [LICENSE, README.md, CHANGELOG.md, docs/*.md]

checksum:
  name_template: checksums.txt
