"""Do the verb's arguments classify prepositions as well as their objects? Usage: python own_method.py STORE"""

import sys

from sklearn.cluster import AgglomerativeClustering

import prepdb

ARGUMENTS = """
    SELECT preposition, unnest(['subject:' || subject, 'object:' || direct_object]) AS feature, 1 AS count
    FROM phrases WHERE is_counted(kind)"""
MEMBERS = """
    SELECT cluster, string_agg(preposition, ' ' ORDER BY preposition) AS members
    FROM memberships WHERE run = ? GROUP BY cluster HAVING count(*) > 1 ORDER BY cluster"""

with prepdb.open(sys.argv[1]) as db:
    db.define_features("arguments", ARGUMENTS)
    estimator = AgglomerativeClustering(metric="cosine", linkage="complete")
    mine = db.cluster(estimator, "arguments", k="5-40", softening="preposition", gold="de-fine")
    paper = db.cluster("nmf", "nouns-dep", k="5-40", gold="de-fine")
    for reference in (paper, "frequency"):
        print(db.compare_runs(mine, reference)["verdict"].item())
    for cluster, members in db.sql(MEMBERS, [mine.headlines["run"].item()]).rows():
        print(cluster, members)
