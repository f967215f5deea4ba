//! The `process_*` series, as every Prometheus client has them:
//! <https://prometheus.io/docs/instrumenting/writing_clientlibs/#process-metrics>

#[cfg(target_os = "linux")]
pub(super) fn render() -> String {
    let now = metrics_process::collector::collect();
    let gauge = |name, help, value: Option<u64>| (name, "gauge", help, value.map(|it| it as f64));
    let series = [
        ("cpu_seconds_total", "counter", "User and system CPU time.", now.cpu_seconds_total),
        gauge("open_fds", "Open file descriptors.", now.open_fds),
        gauge("max_fds", "The limit of open file descriptors.", now.max_fds),
        gauge("resident_memory_bytes", "Resident memory.", now.resident_memory_bytes),
        gauge("virtual_memory_bytes", "Virtual memory.", now.virtual_memory_bytes),
        gauge("start_time_seconds", "When the process started.", now.start_time_seconds),
        gauge("threads", "Threads.", now.threads),
    ];
    let family = |(name, of_type, help, value): (&str, &str, &str, Option<f64>)| {
        Some(super::exposition::single(&format!("process_{name}"), of_type, help, value?))
    };
    series.into_iter().filter_map(family).collect()
}

#[cfg(not(target_os = "linux"))]
pub(super) fn render() -> String {
    String::new()
}
