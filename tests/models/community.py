"""A small made-up community in which some people answer and the rest do not."""

import numpy as np

from askbot.contracts.records import Post
from askbot.contracts.time import HOUR

START = 1.7e9
KEEN = [f"keen{n}" for n in range(10)]
ALOOF = [f"aloof{n}" for n in range(10)]


def made_up_posts(questions=300, seed=0):
    """Everyone chats as often. The keen answer nine questions in ten, and the aloof one."""
    random, people, posts = np.random.default_rng(seed), KEEN + ALOOF, []
    for number in range(questions):
        at = START + number * 3 * HOUR + round(random.uniform(0, HOUR))
        asker, asked, bystander = (people[n] for n in random.choice(len(people), 3, replace=False))
        thread = f"q{number}"
        posts.append(Post(f"c{number}", bystander, at - 600, "We had a good lunch.", "lounge"))
        posts.append(Post(thread, asker, at, "How do I do it?", "help", thread, mentions=(asked,)))
        if random.random() < (0.9 if asked in KEEN else 0.1):
            later = at + round(random.uniform(30, 900))
            posts.append(Post(f"a{number}", asked, later, "Like so.", "help", thread, thread))
    return posts
