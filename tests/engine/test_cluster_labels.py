from partita.cluster_names import ClusterNames


def test_unnamed_clusters_appear_under_their_indices():
    names = ClusterNames()
    assert [names.format_name(index) for index in (0, 1, -1)] == ["0", "1", "noise"]
    assert [names.format_heading(index) for index in (1, -1)] == ["Cluster 1", "Noise"]


def test_names_follow_labels_that_have_gaps():
    names = ClusterNames({5: "Loyal", -1: "Other"}, labels=[0, 5])
    assert [names.get_label(index) for index in (0, 1, -1)] == [0, 5, -1]
    assert [names.format_name(index) for index in (0, 1, -1)] == ["0", "5: Loyal", "Other"]
    assert names.format_heading(1) == "Cluster 5: Loyal"
