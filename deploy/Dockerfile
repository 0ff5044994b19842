# From the top of the repository: docker build -f deploy/Dockerfile -t steadyplan .
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=devel
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-s -w -X main.release=${VERSION}" -o /out/steadyplan ./cmd/steadyplan \
    && mkdir /out/data /out/tmp

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/steadyplan /steadyplan
COPY --from=build --chown=65532:65532 /out/data /data
COPY --from=build --chown=65532:65532 /out/tmp /tmp
USER 65532:65532
ENV STEADYPLAN_ADDR=:8080 STEADYPLAN_DATA_DIR=/data
VOLUME /data
EXPOSE 8080
ENTRYPOINT ["/steadyplan"]
CMD ["serve"]
