//! Readings from /proc. Each is `None` or empty where there is no such thing.

use std::collections::HashMap;
use std::fs::{read_dir, read_to_string};

/// /proc counts CPU time in hundredths of a second on every architecture that Rust targets.
const MS_PER_TICK: f64 = 10.0;

/// The text after `name` on its line of a file such as /proc/meminfo.
pub fn field<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let rest =
        text.lines().find_map(|line| line.strip_prefix(name).filter(|rest| rest.starts_with([':', ' ', '\t'])))?;
    Some(rest.trim_start_matches([':', ' ', '\t']))
}

pub fn number(text: &str, name: &str) -> Option<f64> {
    field(text, name)?.split_whitespace().next()?.parse().ok()
}

pub fn read(path: &str) -> String {
    read_to_string(format!("/proc/{path}")).unwrap_or_default()
}

/// Every process, with its parent and the milliseconds of CPU that it and its ended threads and children have used.
pub struct Processes(HashMap<u32, (u32, f64)>);

impl Processes {
    pub fn now() -> Self {
        Self(ids("").filter_map(|id| Some((id, parent_and_cpu(&read(&format!("{id}/stat")))?))).collect())
    }

    /// `root` and its descendants.
    pub fn family(&self, root: Option<u32>) -> Vec<u32> {
        let mut family: Vec<u32> = root.filter(|root| self.0.contains_key(root)).into_iter().collect();
        let mut next = 0;
        while let Some(&member) = family.get(next) {
            family.extend(self.0.iter().filter(|(_, (parent, _))| *parent == member).map(|(&id, _)| id));
            next += 1;
        }
        family
    }

    pub fn cpu_ms(&self, ids: &[u32]) -> Option<f64> {
        ids.iter().filter_map(|id| Some(self.0.get(id)?.1)).reduce(|sum, cpu| sum + cpu)
    }
}

fn parent_and_cpu(stat: &str) -> Option<(u32, f64)> {
    // The name before these fields may itself hold spaces and brackets.
    let fields: Vec<&str> = stat.rsplit_once(')')?.1.split_whitespace().collect();
    let ticks: Option<f64> = fields.get(11..15)?.iter().map(|field| field.parse::<f64>().ok()).sum();
    Some((fields[1].parse().ok()?, ticks? * MS_PER_TICK))
}

/// Voluntary and involuntary context switches, for each live thread.
pub fn switches(family: &[u32]) -> HashMap<u32, [f64; 2]> {
    let of_thread = |id: u32, thread: u32| {
        let status = read(&format!("{id}/task/{thread}/status"));
        Some((thread, [number(&status, "voluntary_ctxt_switches")?, number(&status, "nonvoluntary_ctxt_switches")?]))
    };
    family.iter().flat_map(|&id| ids(&format!("{id}/task")).filter_map(move |thread| of_thread(id, thread))).collect()
}

#[derive(Clone, Copy)]
pub struct Footprint {
    pub resident_kib: f64,
    pub threads: f64,
    /// The whole machine's kernel stacks and page tables, which resident memory leaves out.
    pub kernel_kib: f64,
}

impl Footprint {
    pub fn of(family: &[u32]) -> Option<Self> {
        let statuses: Vec<String> = family.iter().map(|id| read(&format!("{id}/status"))).collect();
        let total = |name| statuses.iter().filter_map(|status| number(status, name)).reduce(|sum, value| sum + value);
        let memory = read("meminfo");
        let kernel_kib =
            number(&memory, "KernelStack").zip(number(&memory, "PageTables")).map_or(f64::NAN, |(a, b)| a + b);
        Some(Self { resident_kib: total("VmRSS")?, threads: total("Threads")?, kernel_kib })
    }

    pub fn max(self, other: Self) -> Self {
        Self {
            resident_kib: self.resident_kib.max(other.resident_kib),
            threads: self.threads.max(other.threads),
            kernel_kib: self.kernel_kib.max(other.kernel_kib),
        }
    }
}

/// The whole machine's counters.
pub struct Machine {
    pub switches: f64,
    pub ticks: f64,
    pub stolen_ticks: f64,
    pub load: f64,
}

impl Machine {
    pub fn now() -> Option<Self> {
        let stat = read("stat");
        let cpu: Vec<f64> = field(&stat, "cpu")?.split_whitespace().take(8).filter_map(|n| n.parse().ok()).collect();
        let load = read("loadavg").split(' ').next()?.parse().ok()?;
        Some(Self { switches: number(&stat, "ctxt")?, ticks: cpu.iter().sum(), stolen_ticks: *cpu.get(7)?, load })
    }
}

fn ids(dir: &str) -> impl Iterator<Item = u32> + use<> {
    read_dir(format!("/proc/{dir}"))
        .into_iter()
        .flatten()
        .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stat_is_read_past_an_awkward_name() {
        assert_eq!(parent_and_cpu("7 (a) b (c) S 3 7 7 0 -1 4 5 6 7 8 100 20 3 4 20 0"), Some((3, 1270.0)));
    }

    #[test]
    fn a_field_is_matched_whole_and_a_missing_process_has_no_figures() {
        assert_eq!(number("cpu0 1\ncpu  2 3\n", "cpu"), Some(2.0));
        assert!(Footprint::of(&[u32::MAX]).is_none());
        assert_eq!(Processes::now().cpu_ms(&[u32::MAX]), None);
    }
}
