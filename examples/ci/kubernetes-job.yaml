# Runs a suite in eight parts. When the Job is complete, run this wherever the volume is mounted:
#   callsheet merge /runs/release-42/* --out /runs/release-42-merged --baseline /runs/baseline
apiVersion: batch/v1
kind: Job
metadata:
  name: callsheet-release-42
spec:
  completionMode: Indexed
  completions: 8
  parallelism: 8
  # A pod that is evicted, or whose trials ended in errors, is started again and resumes its part.
  backoffLimitPerIndex: 3
  podReplacementPolicy: Failed
  podFailurePolicy:
    rules:
      # Bad input stays bad.
      - action: FailJob
        onExitCodes: {containerName: callsheet, operator: In, values: [2]}
  template:
    spec:
      restartPolicy: Never
      securityContext: {runAsNonRoot: true, runAsUser: 1000, fsGroup: 1000}
      containers:
        - name: callsheet
          # An image of yours that holds callsheet, the suite and what the agent needs.
          image: registry.example.com/agent-evals:1.0.0
          command: [sh, -c]
          # Kubernetes counts from 0, and --partition from 1.
          args:
            - >-
              part=`expr "$JOB_COMPLETION_INDEX" + 1`;
              exec callsheet run /suite --locked --repeats 5
              --partition "$part/8" --out "/runs/release-42/$part" --resume
          envFrom:
            - secretRef: {name: model-keys}
          resources:
            requests: {cpu: 250m, memory: 256Mi}
            limits: {memory: 1Gi}
          volumeMounts:
            - {name: runs, mountPath: /runs}
      volumes:
        - name: runs
          # ReadWriteMany, so that pods on any node can reach it.
          persistentVolumeClaim: {claimName: callsheet-runs}
