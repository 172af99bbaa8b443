"""Write one worker per stage and method into the compose file and the Kubernetes base.

Run it after adding a method. With --check it changes nothing, and fails if a file is stale.
"""

import re
import sys
from pathlib import Path

from cghflow.runtime.messages import QUEUES

REPOSITORY = Path(__file__).resolve().parents[1]
_BLOCK = re.compile(r"(# Begin: written by scripts/generate_workers.py\n).*?( *# End\n)", re.S)

_COMPOSE = "  {name}: {{<<: *worker, command: [{command}]}}\n"

_KUBERNETES = """\
---
apiVersion: apps/v1
kind: Deployment
metadata: {{name: cghflow-{name}}}
spec:
  selector: {{matchLabels: {{app.kubernetes.io/component: {name}}}}}
  template:
    metadata: {{labels: {{app.kubernetes.io/component: {name}}}}}
    spec: {{containers: [{{name: cghflow, args: [{command}]}}]}}
---
apiVersion: v1
kind: Service
metadata: {{name: cghflow-{name}}}
spec: {{selector: {{app.kubernetes.io/component: {name}}}, ports: [{{name: grpc, port: 50051}}]}}
---
apiVersion: keda.sh/v1alpha1
kind: ScaledObject
metadata: {{name: cghflow-{name}}}
spec:
  scaleTargetRef: {{name: cghflow-{name}}}
  triggers: [{{type: kafka, metadata: {{topic: PREFIX.{queue}, consumerGroup: PREFIX.{queue}}}}}]
"""

TEMPLATES = {"docker-compose.yml": _COMPOSE, "deploy/kubernetes/workers.yaml": _KUBERNETES}


def worker(template: str, queue: str) -> str:
    command = "service, " + queue.replace(".", ", --method, ")
    return template.format(name=re.sub(r"[._]", "-", queue), queue=queue, command=command)


def main() -> None:
    for name, template in TEMPLATES.items():
        path = REPOSITORY / name
        old = path.read_text(encoding="utf-8")
        workers = "".join(worker(template, queue) for queue in QUEUES)
        new, blocks = _BLOCK.subn(rf"\g<1>{workers}\g<2>", old)
        if blocks != 1:
            sys.exit(f"{name} has lost its Begin and End lines.")
        if "--check" not in sys.argv:
            path.write_text(new, encoding="utf-8")
        elif new != old:
            sys.exit(f"{name} is stale. Run scripts/generate_workers.py.")


if __name__ == "__main__":
    main()
