# From the top of the source:
#   docker build -f pipelines/packaging/Dockerfile -t flakeguard .
#   docker run --rm flakeguard
FROM debian:bookworm-slim

COPY pipelines/packaging/install-dependencies.sh /tmp/
RUN sh /tmp/install-dependencies.sh demo hunt && rm -rf /var/lib/apt/lists/* && useradd --create-home demo

USER demo
WORKDIR /home/demo
COPY Makefile ./
COPY bin bin/
COPY lib lib/
COPY man man/
COPY pipelines pipelines/
COPY tests/lab tests/lab/
RUN make -s -j"$(nproc)"

ENV PATH=/home/demo/build/bin:$PATH
CMD ["make", "-s", "demo", "hunt"]
