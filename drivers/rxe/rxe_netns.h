/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RXE_NETNS_H
#define RXE_NETNS_H

struct net;

int rxe_netns_listen(struct net *net);
int rxe_netns_init(void);
void rxe_netns_exit(void);

#endif /* RXE_NETNS_H */
