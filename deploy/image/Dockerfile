# From the repository's root: docker build -f deploy/image/Dockerfile -t cghflow:local .
FROM python:3.15-slim

# Compiled kernels are specific to a CPU. Generic ones fit whichever machine runs the image.
ENV NUMBA_CPU_NAME=generic \
    PATH=/opt/cghflow/venv/bin:$PATH \
    CGHFLOW_DATA_DIR=/var/lib/cghflow \
    CGHFLOW_REFERENCE_DIR=/var/lib/cghflow/references

RUN useradd --uid 10001 --user-group --no-create-home cghflow \
    && install -d -o cghflow -g cghflow /opt/cghflow/cache /var/lib/cghflow /var/lib/cghflow/tmp

WORKDIR /opt/cghflow
COPY requirements.lock ./
RUN python -m venv venv && pip install --no-cache-dir -r requirements.lock
COPY pyproject.toml README.md source/
COPY services source/services
RUN pip install --no-cache-dir --no-deps ./source && pip check && rm -r source
COPY deploy/image/entrypoint.sh deploy/image/healthcheck.py deploy/image/warm.py ./

# By number, so that Kubernetes can tell that it is not root.
USER 10001:10001
RUN NUMBA_CACHE_DIR=cache/numba MPLCONFIGDIR=cache/matplotlib python warm.py

ENV NUMBA_CACHE_DIR=/tmp/cache/numba \
    MPLCONFIGDIR=/tmp/cache/matplotlib
WORKDIR /var/lib/cghflow
# A stage would pick free ports; a container has its own, and probes must know them.
ENV CGHFLOW_PORT=50051 \
    CGHFLOW_METRICS_PORT=9464
EXPOSE 50051 8080 9464
ENTRYPOINT ["sh", "/opt/cghflow/entrypoint.sh"]
CMD ["serve", "--host", "0.0.0.0"]
