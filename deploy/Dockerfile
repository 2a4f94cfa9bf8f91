# From the top of the repository: docker build -f deploy/Dockerfile -t pawl .
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -o /pawl ./cmd/pawl

# Agents and probes can use what this image has. Add your repositories' toolchains in an image built on it.
FROM node:24-trixie-slim
ARG AGENT=@anthropic-ai/claude-code@2.1.358
RUN apt-get update \
 && apt-get install --yes --no-install-recommends bubblewrap ca-certificates git openssh-client tini \
 && rm -r /var/lib/apt/lists/* \
 && npm install --global "$AGENT" \
 && useradd --create-home pawl
COPY --from=build /pawl /usr/local/bin/pawl
USER pawl
WORKDIR /home/pawl
VOLUME /home/pawl
EXPOSE 8080
ENTRYPOINT ["tini", "--", "pawl", "serve", "--listen", ":8080"]
