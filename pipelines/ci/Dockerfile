# The image that the recipes in this folder run in: the one that runs your tests, with FlakeGuard
# and rclone added. BASE must be a Debian or an Ubuntu. From the top of FlakeGuard's source:
#   docker build -f pipelines/ci/Dockerfile --build-arg BASE=python:3.13 -t registry.example.com/tests .
ARG BASE=debian:bookworm-slim
FROM $BASE

USER root
COPY . /tmp/flakeguard
RUN cd /tmp/flakeguard && apt-get update && apt-get install -y --no-install-recommends ca-certificates rclone && \
	sh pipelines/packaging/install-dependencies.sh --build-only && \
	make -s -j"$(nproc)" install BUILD=/tmp/flakeguard-build && \
	rm -rf /tmp/flakeguard /tmp/flakeguard-build /var/lib/apt/lists/*
