// SPDX-License-Identifier: GPL-2.0
/* Netlink: passes the switch's operations on to its module. */

#include <linux/kmod.h>

#include "rxe_nl.h"

/* Guards rxe_switch, and keeps its module loaded during a call. */
static DECLARE_RWSEM(rxe_switch_lock);
static const struct rxe_switch_ops *rxe_switch;

void rxe_switch_register(const struct rxe_switch_ops *ops)
{
	guard(rwsem_write)(&rxe_switch_lock);
	rxe_switch = ops;
}
EXPORT_SYMBOL_GPL(rxe_switch_register);

void rxe_switch_unregister(void)
{
	rxe_switch_register(NULL);
}
EXPORT_SYMBOL_GPL(rxe_switch_unregister);

static int rxe_switch_call(struct sk_buff *skb, struct genl_info *info,
			   int (*op)(struct genl_info *info))
{
	if (!READ_ONCE(rxe_switch) && netlink_capable(skb, CAP_NET_ADMIN))
		request_module("sch_rxesw");

	guard(rwsem_read)(&rxe_switch_lock);
	if (rxe_switch)
		return op(info);

	GENL_SET_ERR_MSG(info, "the module sch_rxesw is not loaded");
	return -EOPNOTSUPP;
}

static int rxe_switch_fill(struct sk_buff *msg, void *net)
{
	return rxe_switch->fill(msg, net);
}

static int rxe_switch_get(struct genl_info *info)
{
	return rxe_nl_reply(info, rxe_switch_fill, genl_info_net(info));
}

static int rxe_switch_set(struct genl_info *info)
{
	return rxe_switch->set(info);
}

static int rxe_switch_port_fill(struct sk_buff *msg, void *object)
{
	struct net_device *ndev = object;

	guard(rcu)();
	return rxe_switch->port_fill(msg, dev_net(ndev), ndev->ifindex);
}

static int rxe_switch_port_op(struct genl_info *info)
{
	const struct nlattr *attr = info->attrs[RXEPLUS_A_SWITCH_PORT_DEV];
	struct net_device *ndev;
	int err;

	if (GENL_REQ_ATTR_CHECK(info, RXEPLUS_A_SWITCH_PORT_DEV))
		return -EINVAL;

	ndev = dev_get_by_name(genl_info_net(info), nla_data(attr));
	if (!ndev) {
		NL_SET_ERR_MSG_ATTR_FMT(info->extack, attr,
					"no network device is called %s",
					(char *)nla_data(attr));
		return -ENODEV;
	}

	if (info->genlhdr->cmd == RXEPLUS_CMD_SWITCH_PORT_SET)
		err = rxe_switch->port_set(info, ndev->ifindex);
	else
		err = rxe_nl_reply(info, rxe_switch_port_fill, ndev);
	if (err == -EOPNOTSUPP)
		NL_SET_ERR_MSG_ATTR_FMT(info->extack, attr,
					"%s is not a switch port: its root qdisc is not rxesw",
					ndev->name);
	dev_put(ndev);
	return err;
}

int rxeplus_nl_switch_get_doit(struct sk_buff *skb, struct genl_info *info)
{
	return rxe_switch_call(skb, info, rxe_switch_get);
}

int rxeplus_nl_switch_set_doit(struct sk_buff *skb, struct genl_info *info)
{
	return rxe_switch_call(skb, info, rxe_switch_set);
}

int rxeplus_nl_switch_port_get_doit(struct sk_buff *skb, struct genl_info *info)
{
	return rxe_switch_call(skb, info, rxe_switch_port_op);
}

int rxeplus_nl_switch_port_set_doit(struct sk_buff *skb, struct genl_info *info)
{
	return rxe_switch_call(skb, info, rxe_switch_port_op);
}

int rxeplus_nl_switch_port_get_dumpit(struct sk_buff *skb,
				      struct netlink_callback *cb)
{
	unsigned long *ifindex = (unsigned long *)&cb->args[0];
	const struct genl_info *info = genl_info_dump(cb);
	struct net_device *ndev;
	int err;

	guard(rwsem_read)(&rxe_switch_lock);
	if (!rxe_switch)
		return 0;

	guard(rcu)();
	for_each_netdev_dump(genl_info_net(info), ndev, (*ifindex)) {
		err = rxe_nl_message(skb, info, rxe_switch_port_fill, ndev);
		if (err && err != -EOPNOTSUPP)
			return err;
	}
	return 0;
}
