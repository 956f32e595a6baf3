"""Compares `pmustat report` over the imported catalogue `linux` with perf's values of the metrics.

usage: vendor-metrics.py ORACLE LINUX_SOURCE [--one-by-one]
Prints each row that differs, then the number of rows compared.
"""
import collections
import functools
import gzip
import itertools
import json
import math
import pathlib
import re
import subprocess
import sys

LITERALS = ('smt_on=1 core_wide=0 has_pmem=1 num_cpus=64 num_cpus_online=60 num_cores=32 '
            'num_dies=4 num_packages=2 system_tsc_freq=2.1e9').split()

Row = collections.namedtuple('Row', 'arch model cpuid pmu metric value events formula')


def read_rows():
    for path in sorted(ORACLE.glob('metrics-*.tsv.gz')):
        arch = path.name[len('metrics-'):-len('.tsv.gz')]
        with gzip.open(path, 'rt') as table:
            yield from (Row(arch, *line[:-1].split('\t')) for line in table if line[0] != '#')


def vendor_objects(folder):
    documents = (json.loads(path.read_text()) for path in (VENDORS / folder).glob('*.json'))
    return [each for document in documents if isinstance(document, list) for each in document]


@functools.cache
def scale_units(arch, model):
    standard = {each['MetricName']: each for each in vendor_objects(arch) if 'MetricName' in each}
    entries = (standard.get(each.get('ArchStdEvent'), {}) | each
               for each in vendor_objects(f'{arch}/{model}'))
    return {(each.get('MetricName'), each.get('Unit', '')): each.get('ScaleUnit') or '1'
            for each in entries}


def scale(row):
    scale_unit = scale_units(row.arch, row.model)[row.metric, row.pmu]
    return float(re.match(r'[0-9.]+([eE]-?[0-9]+)?', scale_unit)[0])


def count_line(event, spelling):
    hashed = 2166136261
    for byte in event.lower().encode():
        hashed = (hashed ^ byte) * 16777619 % 2**32
    count = 1000000 + hashed % 9000000
    if event == 'duration_time':
        return f'{count * 10**9},ns,{event},1000,100.00,,\n'
    return f'{count},,{spelling},1000,100.00,,\n'


def as_in_formulas(event, _):
    return event


def as_perf_prints(event, pmu):
    if '@' in event or not pmu.startswith('cpu_') or re.match('UNC_|TSC', event):
        return event.replace('@', '/')
    name, _, modifiers = event.partition(':')
    return f'{pmu}/{name}/{modifiers}'


def compare(rows, machine, spell):
    events = {event for row in rows for event in row.events.split(';') if event} or {'cycles'}
    counts = ''.join(count_line(event, spell(event, rows[0].pmu)) for event in sorted(events))
    slots = 8 if rows[0].cpuid == '0x410fd4f0' else 5
    options = [f'--literal={literal}' for literal in (*LITERALS, f'slots={slots}')]
    command = ['pmustat', 'report', '-', '--catalog=linux', f'--machine={machine}', *options,
               '--format=json', '-M', ','.join(row.metric for row in rows)]
    report = json.loads(subprocess.check_output(command, input=counts, text=True))
    totals = {each['name']: each for each in report['metrics'] if each['scope'] == 'total'}
    for row in rows:
        ours, perfs = totals[row.metric]['value'], float(row.value) * scale(row)
        if not (math.isnan(perfs) if ours is None else math.isclose(ours, perfs, rel_tol=1e-9)):
            print(machine, row.metric, 'is', ours, 'and not', perfs, totals[row.metric]['notes'])


def batch_of(row):
    # The table has one count for cmask=1 and another for cmask=0x1, which no one run can give.
    return row.cpuid, row.pmu, row.metric if '--one-by-one' in sys.argv else '=0x1@' in row.events


def main():
    rows = [row for row in read_rows() if row.cpuid and 'source_count' not in row.formula]
    for _, members in itertools.groupby(sorted(rows, key=batch_of), batch_of):
        batch = list(members)
        model, cpuid = batch[0].model, batch[0].cpuid
        several_ids = any(row.model == model and row.cpuid != cpuid for row in rows)
        compare(batch, cpuid, as_in_formulas)
        compare(batch, cpuid if several_ids else model, as_perf_prints)
    print(len(rows))


ORACLE = pathlib.Path(sys.argv[1])
VENDORS = pathlib.Path(sys.argv[2], 'tools/perf/pmu-events/arch')
main()
