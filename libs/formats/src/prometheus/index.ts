// Prometheus.
export {};
