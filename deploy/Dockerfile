# Untested as an image. From the top of the checkout:
#   docker build -f deploy/Dockerfile -t passblame .
#   docker run -p 50151:50151 -v passblame:/data -v "$PWD/secret:/secret:ro" passblame

FROM debian:12 AS build
ARG LLVM=22
COPY . /source
RUN rm -rf /source/build && /source/bootstrap package --llvm "$LLVM"

FROM debian:12-slim
COPY --from=build /source/build/passblame_*.deb /tmp/
RUN apt-get update && apt-get install -y tini /tmp/passblame_*.deb && \
    rm -rf /var/lib/apt/lists/* /tmp/*.deb && install -d -o 10001 /data
USER 10001
ENV XDG_DATA_HOME=/data
VOLUME /data
EXPOSE 50151
# Process 1 has to reap the runs of a worker that is killed.
ENTRYPOINT ["tini", "-s", "--"]
CMD ["passblamed", "--listen", "0.0.0.0:50151", "--drain", "8", "--token-file", "/secret/tokens", \
     "--tls-cert", "/secret/cert.pem", "--tls-key", "/secret/key.pem"]
