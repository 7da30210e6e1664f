FROM python:3.12-slim

# For the GPU worker: "local" adds torch and transformers, and "train" TRL as well.
# "azure", "bedrock" and "vertex" add those clouds' sign-ins.
ARG EXTRAS=""
ENV PYTHONUNBUFFERED=1 EVALHUB_HOME=/data HF_HOME=/data/huggingface

# On CUDA, torch and TRL run Triton kernels, and Triton compiles C when it first runs one.
RUN if [ -n "$EXTRAS" ]; then \
        apt-get update && apt-get install --yes --no-install-recommends gcc libc6-dev && rm -rf /var/lib/apt/lists/*; \
    fi

COPY requirements.txt /source/
RUN pip install --no-cache-dir --requirement /source/requirements.txt
COPY . /source
RUN pip install --no-cache-dir --constraint /source/requirements.txt "/source${EXTRAS:+[$EXTRAS]}" \
    && useradd --create-home evalhub \
    && install --directory --owner evalhub /data /data/checkpoints

USER evalhub
WORKDIR /data
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["evalhub"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8000", "--no-demo"]
