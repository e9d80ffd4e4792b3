// CPU time and memory of other processes, read from Linux's /proc.
import { readFileSync, readdirSync } from 'node:fs';

const MS_PER_CLOCK_TICK = 10;

function read(path) {
  try {
    return readFileSync(path, 'utf8');
  } catch (error) {
    if (error.code === 'ENOENT' || error.code === 'ESRCH') return ''; // It has just exited.
    throw error;
  }
}

/** Fields of /proc/PID/stat, indexed by their numbers in proc(5). */
function statFields(pid) {
  const stat = read(`/proc/${pid}/stat`);
  return [
    0,
    0,
    0,
    ...stat
      .slice(stat.lastIndexOf(')') + 2)
      .split(' ')
      .map(Number),
  ];
}

const taskCpuMs = (directory) => Number(read(`${directory}/schedstat`).split(' ')[0]) / 1e6;
const sum = (values) => values.reduce((total, value) => total + value, 0);

const childrenOf = (pid) => readdirSync('/proc').filter((name) => /^\d+$/.test(name) && statFields(name)[4] === Number(pid));

/** User and system time of all live threads and child processes, the garbage collector's and compiler's included. */
export const processCpuMs = (pid) =>
  sum(readdirSync(`/proc/${pid}/task`).map((tid) => taskCpuMs(`/proc/${pid}/task/${tid}`))) +
  sum(childrenOf(pid).map(processCpuMs));

/** The postmaster, its live children and the children that it has reaped. */
export function postgresCpuMs(postmasterPid) {
  const children = childrenOf(postmasterPid);
  const stat = statFields(postmasterPid);
  return sum([postmasterPid, ...children].map((pid) => taskCpuMs(`/proc/${pid}`))) + (stat[16] + stat[17]) * MS_PER_CLOCK_TICK;
}

export const rssMb = (pid) => Number(/VmRSS:\s+(\d+)/.exec(read(`/proc/${pid}/status`))?.[1] ?? 0) / 1024;
