FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath \
    -ldflags "-s -w -X github.com/driftrules/driftrules/internal/base/settings.release=$VERSION" -o /out/ ./cmd/...
RUN mkdir -m 1777 -p /empty/tmp

# Helm, Kustomize and Jsonnet are linked in, so the image needs no other program, not even a shell.
FROM scratch
COPY --from=build /empty/ /
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/driftrules /out/cmp-server /usr/local/bin/
COPY plugin.yaml /home/argocd/cmp-server/config/
ENV PATH=/usr/local/bin HOME=/tmp
USER 999:999
ENTRYPOINT ["driftrules"]
