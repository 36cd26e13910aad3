# From the top of the source:
#   docker build -f pipelines/packaging/Dockerfile -t flakeguard .
#   docker run --rm flakeguard
FROM debian:bookworm-slim

COPY pipelines/packaging/install-dependencies.sh /tmp/
RUN sh /tmp/install-dependencies.sh demo hunt && rm -rf /var/lib/apt/lists/* && useradd --create-home demo

USER demo
WORKDIR /home/demo
COPY --chown=demo Makefile ./
COPY --chown=demo bin bin/
COPY --chown=demo lib lib/
COPY --chown=demo man man/
COPY --chown=demo pipelines pipelines/
COPY --chown=demo tests/lab tests/lab/
RUN make -s -j"$(nproc)"

ENV PATH=/home/demo/build/bin:$PATH
CMD ["make", "-s", "demo", "hunt"]
