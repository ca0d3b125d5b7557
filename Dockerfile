FROM python:3.14-slim

COPY requirements.txt /tmp/
RUN pip install --no-cache-dir --no-deps -r /tmp/requirements.txt

COPY pyproject.toml README.md /tmp/partita/
COPY examples /tmp/partita/examples
COPY partita /tmp/partita/partita
COPY service /tmp/partita/service
COPY workers /tmp/partita/workers
RUN pip install --no-cache-dir --no-deps /tmp/partita \
    && useradd --create-home --uid 10001 partita \
    && install -d -o partita /var/cache/partita

USER 10001
WORKDIR /home/partita
# Kernels are compiled for the processor that they run on, so they are kept in a volume.
ENV PARTITA_CACHE_DIR=/var/cache/partita
ENV GLIBC_TUNABLES=glibc.malloc.hugetlb=1
EXPOSE 8000
ENTRYPOINT ["partita"]
CMD ["api", "--host", "0.0.0.0"]
