"""Discovery methods: from a state graph to a hierarchy, subgoals or rewards."""
