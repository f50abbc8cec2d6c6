# Confined grading for systems that cannot confine it themselves. docs/sandbox.md says how to run it.
FROM python:3.15-slim

COPY . /tmp/checkout
RUN pip install --no-cache-dir --constraint /tmp/checkout/requirements.txt /tmp/checkout \
    && rm -rf /tmp/checkout

# Whatever else your assignments import: docker build --build-arg PACKAGES="pandas scipy"
ARG PACKAGES=""
RUN if [ -n "$PACKAGES" ]; then pip install --no-cache-dir $PACKAGES; fi

WORKDIR /class
ENV HOME=/tmp
ENTRYPOINT ["bayes"]
