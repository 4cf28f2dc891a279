# `make images` builds this, with bin/platforms as the context.
FROM scratch
ARG TARGETARCH
LABEL org.opencontainers.image.title=helmapp \
      org.opencontainers.image.source=https://github.com/quintet-dev/quintet \
      org.opencontainers.image.licenses=Apache-2.0
COPY ca-certificates.crt /etc/ssl/certs/
COPY linux/${TARGETARCH}/helmapp /
USER 65532:65532
ENTRYPOINT ["/helmapp"]
